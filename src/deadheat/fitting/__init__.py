"""Estimators and splits to Results, through joblib."""
