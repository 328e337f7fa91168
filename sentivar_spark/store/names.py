"""The names of all that Sentivar writes in an output folder. Nothing with another name is ever touched."""

SUMMARY, REPORT = "summary.json", "report.html"
SHEETS = ("variations.csv", "reasons.csv", "facets.csv")
PUBLISHED = (REPORT, *SHEETS, SUMMARY)
SCRATCH = "_scratch"  # In a run's folder until it is published
USES = "_uses.txt"  # What a run uses of the cache

# Patterns
RUN = r"\d{8}T\d{6}Z-[0-9a-f]{6}"
CACHE = r"[0-9a-f]{20}"
DRAFT = r"\.[0-9a-f]{32}\.draft"
TABLE = "posts|rejects|series|variations|reasons|assignments|faded|topics|facets|dynamics|quotes"
PART = r"part-[0-9a-f]{5,}\.parquet"
ENTRY = rf"({CACHE}/{CACHE}(?:-{CACHE})?)(?:-\d+-\d+\.parquet|\.fit)"  # Its group is what a run says that it uses.
