"""Getting results in."""

from importlib import resources

from deadheat.model.results import Results
from deadheat.readers import sources


def read(
    source: object,
    better: str | None = None,
    *,
    algorithm: str | None = None,
    problem: str | None = None,
    run: str | None = None,
    score: str | None = None,
    encoding: str | None = None,
) -> Results:
    """Read and validate scores.

    Parameters
    ----------
    source : path, list of paths, data frame, dict, fitted search or Results
        A CSV file or a pandas, Polars or Arrow frame, either long (one row a score) or wide (one
        column an algorithm); or ``{algorithm: {problem: [runs]}}``; or a fitted scikit-learn
        search, or its ``cv_results_``.
    better : {"lower", "higher"}, optional
        Which scores are better. If left out, give it to `rank` or `compare`.
    algorithm, problem, run, score : str, optional
        The columns with these roles, where their names are not the usual ones.
    encoding : str, optional
        The encoding of the files, if not UTF-8.

    Returns
    -------
    Results

    Raises
    ------
    InputError
        If a score is missing or not a number, a key is repeated, or the layout is ambiguous.

    Examples
    --------
    >>> import deadheat as dh
    >>> import pandas as pd
    >>> wide = pd.DataFrame({"dataset": ["iris", "wine"], "A": [0.9, 0.8], "B": [0.7, 0.6]})
    >>> dh.read(wide, better="higher")
    <Results: 2 algorithms, 2 problems, 1 value each; higher is better>
    """
    columns = {"algorithm": algorithm, "problem": problem, "run": run, "score": score}
    return sources.read(source, better, columns, encoding)


def example() -> Results:
    """Real runs of six optimisers on the 24 BBOB functions in 5 dimensions.

    Returns
    -------
    Results
        The error left after at most 5,000 evaluations, floored at 1e-8.

    Examples
    --------
    >>> import deadheat as dh
    >>> dh.example()
    <Results: 6 algorithms, 24 problems, 15 runs each; lower is better>
    """
    with resources.as_file(resources.files("deadheat") / "data" / "bbob_d5.csv") as path:
        return read(path, "lower")
