"""What is mended once the columns have their values: stand-ins, totals among the rows and the like."""
