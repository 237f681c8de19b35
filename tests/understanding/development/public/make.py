"""Makes tables/ and questions.jsonl. The questions are model-written, without sight of the product."""

import kit
import records
import references

if __name__ == "__main__":
    for make_table in (*records.ALL, *references.ALL):
        make_table()
    kit.write()
