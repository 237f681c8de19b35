"""What every part shares: tables and their schemas, answers, errors, settings and wording."""
