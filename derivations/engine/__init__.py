"""The machinery behind the topics: reading, printing, proving and compiling formulas."""
