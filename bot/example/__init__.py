"""The table that people can try before they bring their own."""

from pathlib import Path

EXAMPLE = Path(__file__).with_name("customers.csv.gz")
