"""The files that the command line writes."""

import csv
import io
import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from deadheat.api.comparison import Comparison
from deadheat.model.errors import InputError
from deadheat.model.results import Results
from deadheat.model.text import listing, printable
from deadheat.readers.table import as_spreadsheet_text

# Without a date, the same findings give the same file.
FIGURE_METADATA: dict[str, dict[str, None]] = {
    ".pdf": {"CreationDate": None},
    ".svg": {"Date": None},
    ".png": {},
}


def tidy_csv(results: Results) -> str:
    """The scores in long form, with every digit, safe for terminals and spreadsheets."""
    columns = []
    for labels in results._labels.values():
        safe = [as_spreadsheet_text(printable(name)) for name in labels.names]
        columns.append([safe[code] for code in labels.codes.tolist()])
    scores = ["" if math.isnan(score) else score for score in results._scores.tolist()]
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow([*results._labels, "score"])
    writer.writerows(zip(*columns, scores, strict=True))
    return text.getvalue()


def save_scores(results: Results, path: Path) -> None:
    with _writing(path):
        path.write_bytes(tidy_csv(results).encode())


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Choose another place.") from None


def check_folder_of(path: Path) -> None:
    """Checked before a long job, so that its outcome is not lost to a typo."""
    if not path.parent.is_dir():
        raise InputError(f"{path}: No such file or directory. Make the folder first.")


def check_figure_path(path: Path) -> None:
    if path.suffix.lower() not in FIGURE_METADATA:
        endings = listing(list(FIGURE_METADATA), joint="or")
        raise InputError(f"{path}: a figure's name must end in {endings}.")
    check_folder_of(path)


def save_diagram(found: Comparison, path: Path) -> None:
    import matplotlib
    from matplotlib.figure import Figure

    from deadheat.plot.main_figure import draw

    figure = draw(found._findings, new_figure=Figure)
    # Journals often refuse Type 3 fonts, matplotlib's default.
    with matplotlib.rc_context({"svg.hashsalt": "deadheat", "pdf.fonttype": 42}), _writing(path):
        figure.savefig(path, dpi=200, metadata=FIGURE_METADATA[path.suffix.lower()])
