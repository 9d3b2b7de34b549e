"""The limits on input that no setting moves. docs/inputs.md gives each beside the most that real records need."""

MARKUP_DEPTH = 200  # elements within each other; the parsers recurse up to four calls for each
MARKUP_TAGS = 2_000_000  # a parsed element takes about 150 bytes, however short it is written
MARKUP_SIBLINGS = 20_000  # finding an element's XPath counts the siblings before it
JSON_DEPTH = 100
JSON_VALUES = 2_000_000  # in one record
MARKDOWN_DEPTH = 50  # a level of a list counts twice
TABLE_COLUMNS = 1_000  # HTML's own limit on a span
TABLE_POSITIONS = 2_000_000  # rows times columns, over all the tables of a document
TABLE_LABEL_CHARACTERS = 2_000_000
LABEL_PARTS = 5_000  # texts and tables of an openFDA label, each of which is looked for in the others
ID_CHARACTERS = 2_048
PATH_CHARACTERS = 2_000  # of a title and of a section's path, which every block and chunk repeats
SENTENCE_CHARACTERS = 10_000
SOURCE_QUERY_CHARACTERS = 50_000  # the search string of a systematic review runs to some thousands
BAD_RECORDS_IN_A_ROW = 10_000
VOCABULARY_LINE_CHARACTERS = 1_000_000
VOCABULARY_UNPACK_RATIO = 200  # UMLS and SNOMED CT expand 7 to 10 times, and MeSH's XML 20
VOCABULARY_UNPACKED_MB = 512
WORKBOOK_POSITIONS = 20_000_000
YAML_KILOBYTES = 1_024
YAML_DEPTH = 50
YAML_VALUES = 100_000  # with each alias written out
