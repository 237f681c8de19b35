"""What drives an outcome, chart included, on the example and with a column of notes: `python -m benchmarks.drivers`."""

import statistics
import tempfile
from pathlib import Path

from benchmarks import interfaces
from tests.prediction.test_text import tickets

EXAMPLE = Path(__file__).parents[1] / "bot" / "example" / "customers.csv.gz"
REPEATS = 3


def seconds(file: Path) -> float:
    """Each time in a new home, so that no stored model is used."""
    with tempfile.TemporaryDirectory() as home, interfaces.command_line(Path(home)) as ask:
        (timing,) = ask(file, ["What drives churn?"])
    return timing.seconds


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        tickets(15_000).to_csv(notes := Path(folder, "notes.csv"), index=False)
        for name, file in {"The example": EXAMPLE, "15,000 rows with notes": notes}.items():
            print(f"{name}: {statistics.median(seconds(file) for _ in range(REPEATS)):.2f} s")


if __name__ == "__main__":
    main()
