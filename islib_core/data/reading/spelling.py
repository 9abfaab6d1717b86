"""What a cell or a column name looks like. Names only give hints: values have the last word."""

import re
from enum import Enum

from islib_core.data.reading.dates import CLOCK, date_spelling


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


# A CSV cell that a spreadsheet would run. Exports put an apostrophe in front of it.
FORMULA = r"^('*(?:\s*[=@]|[\t\r]|\s*[+\-].*[^\w .]))"
_FORMULA = re.compile(FORMULA, re.DOTALL)

NUMBER = re.compile(
    r"['(]?[-+−]?(?:\d+(?:[.,]\d*)?|[.,]\d+|\d{1,3}(?:[., '’\xa0\u202f]\d{3})+(?:[.,]\d*)?)"
    r"(?:[eEdD][-+]?\d+)?[-)]?"
)
_UNIT = (
    r"(?:[kµμmuncsd]?[ms][23²³]|(?:ft|in)[23²³]|[kmgµμunchd]?(?:m|g|l|s|pa|bar|w|wh|v|va|var|a|hz|j|"
    r"n|nm|mol|t|cal)|%|‰|[°º] ?[cfk]?|"
    r"deg ?[cfk]?|[cfk]|psi|bar[ag]|kpa[ag]|psi[agd]|pp[mb]|rpm|h|hr|min|sec|d|day|ph|ntu|[ns]m|"
    r"lbs?|ft|in|gal|gpm|bbl|bpd|m*scfd?|mmhg|mmh2o|btu|pct|percent|cp|cst|wt ?%|vol ?%|1)"
)
UNIT = _words(rf"(?!1$){_UNIT}(?:[/·*]{_UNIT})*")

_TIME = r"time|date|stamp|zeit|datum|fecha|hora|heure|tijd|tempo|temps|epoch|unix"
TIME_NAME = _words(
    rf"(?:.*[\W_])?(?:{_TIME}|(?:date|local|utc|event|uhr)?(?:time|zeit)(?:stamp|string|stempel)?|"
    r"data|horodatage|ts|dt|utc)(?:[\W_].*|\d+)?"
)
ELAPSED_NAME = _words(
    rf"(?:elapsed[ _]?)?(?:{_TIME}|timestamp|elapsed)(?:[\W_]+\w{{1,7}}\W?)?|t ?[(\[]\w+[)\]]"
)
COUNTER_NAME = _words(
    r"|#|unnamed: ?\d+|index|idx|level_0|id|n[or°º]\.?|s/n|(?:row|line|record|sample|obs)"
    r"(?:[ _]?(?:number|num|no\.?|id|#))?|zeile|linha|fila|ligne"
)
TAG_NAME = _words(
    r"(?:pi |full )?(?:tag|var|variable|point|item|signal|sensor|channel|parameter|series|metric|"
    r"attribute)[\W_]?(?:name|(?P<id>id|index)|path)?s?|name|(?:data ?)?source|path|messstelle|"
    r"nome|nombre|nom"
)
VALUE_NAME = _words(
    r"(?:.*[\W_]|var|v|tag|float)?(?:values?|val|reading|(?:mess)?wert|valor|valeur|waarde)"
)
UNIT_NAME = _words(
    r"(?:eng\w*[\W_]*)?(?:units?|uom|eu|einheit|unidade?s?|unités?)(?: of measure)?:?"
)
DESCRIPTION_NAME = _words(r"(?:tag[\W_]?)?(?:descr\w*|desc|comment|beschreibung|bezeichnung):?")

# Only for a column with no number at all, which could be a dead tag or a label. In a column with
# numbers, any text is a bad state.
KNOWN_STATE = _words(
    r"-+|\?+|#.*|\[-\d+\].*|[-+]?(?:nan|inf|infinity)|n/?a|null|<null>|none|bad(?:[ _].*)?|"
    r"quality \S+|uncertain.*|"
    r"no (?:good )?(?:data|sample|result|value).*|(?:i/o|scan) timeout|scan off|"
    r"(?:comm|calc) fail(?:ed)?|(?:over|under) range|"
    r"not connect(?:ed)?|pt created|intf shut|configure|tag not found|out of serv(?:ice)?|invalid"
)


class Kind(Enum):
    EMPTY = "empty"
    NUMBER = "number"
    TIME = "time"
    TEXT = "text"


def kind_of(cell: str) -> Kind:
    if not cell:
        return Kind.EMPTY
    if NUMBER.fullmatch(cell):
        return Kind.NUMBER
    return Kind.TIME if CLOCK.fullmatch(cell) or date_spelling(cell) else Kind.TEXT


def unguarded(text: str) -> str:
    """Text without the apostrophe that kept a spreadsheet from running it."""
    return text[1:] if text.startswith("'") and _FORMULA.match(text[1:]) else text


def guarded(text: str) -> str:
    """Text that `unguarded` gives back as it is."""
    return f"'{text}" if unguarded(text) != text else text
