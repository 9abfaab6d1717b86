"""Quality columns: recognising them, and turning readings that are not good into bad states."""

import re
from collections import Counter

import numpy as np

from islib_core.data.reading.columns import Column
from islib_core.data.reading.record import Record
from islib_core.errors import listed
from islib_core.wording import counted

_NAME = re.compile(
    r"(?P<stem>.*?)[\W_]*(?P<kind>quality[ _]?detail|opc[ _]?quality|"
    r"(?:data[ _]?)?quality(?:[ _]?(?:code|flag))?|qualität|qualidade|calidad|qualité|"
    r"q?status(?:[ _]?code)?|validity|valid|confidence|questionable|dataintegrity|"
    r"^sts_\d+|^(?:is[ _]?)?good|(?<=[\W_])(?:q|qual|conf))\W?",
    re.IGNORECASE,
)
_VALUE_ENDING = re.compile(r"[\W_]*(?:value|val|pv|v)\W?$", re.IGNORECASE)
_GOOD = re.compile(r"(?:good|ok\b|valid|normal|gut|bo[am]\b|buen[oa]|bon).*", re.IGNORECASE)
_BAD = re.compile(
    r"(?:bad|uncertain|questionable|suspect|invalid|stale|error|fail).*|[a-z]", re.IGNORECASE
)
_OPC_GOOD = range(192, 220)
_WONDERWARE_INITIAL = "133"
_CONFIDENCE = ("confidence", "conf")
_MOST_CODES = 12


def quality_kind(name: str) -> str | None:
    """Such as "validity" for a column whose name ends that way."""
    found = _NAME.fullmatch(name)
    kind = re.sub(r"[ _\d]", "", found["kind"].lower()) if found else None
    return "status" if kind == "sts" else kind


def owners(names: dict[int, str], columns: dict[int, Column], asked: bool) -> dict[int, list[int]]:
    """In a wide table, each quality column with the columns that it speaks for.

    `Pump status` or a laboratory's `Quality` is a tag, so the values must look like quality too.
    One column of words speaks for the whole row only if the engineer `asked` to use quality.
    """
    named = {at: found for at, name in names.items() if (found := _NAME.fullmatch(name))}
    if not named:
        return {}
    values = [at for at in names if at not in named]
    stems = {stem: at for at in values for stem in (_VALUE_ENDING.sub("", names[at]), names[at])}
    bare = Counter(quality_kind(names[at]) for at, found in named.items() if not found["stem"])
    owned = {}
    for at, found in named.items():
        stem, kind = found["stem"], str(quality_kind(names[at]))
        if stem and stem in stems:
            owner = [stems[stem]]
        elif stem:
            continue
        elif bare[kind] > 1 or len(values) == 1:
            owner = [each for each in values if each < at][-1:]
        else:
            owner = values
        expected = asked or len(owner) == 1
        if owner and _looks_like_quality(columns[at], kind, expected, bare=not stem):
            owned[at] = owner
    return owned


def _looks_like_quality(column: Column, kind: str, expected: bool, bare: bool) -> bool:
    if (column.numbers % 1 > 0).any():
        return False
    seen = list(column.text().categories)
    codes = {int(code) for code in seen if code.removeprefix("-").isdecimal()}
    if codes.intersection(_OPC_GOOD):
        return len(codes) <= _MOST_CODES and 192 in codes
    if not expected:
        return False
    if kind in _CONFIDENCE:
        return all(-1 <= code <= 100 for code in codes)
    if codes and kind == "status":
        return bare and 0 in codes and 1 not in codes
    if codes:
        return len(codes) <= _MOST_CODES and bool(codes & {0, 1})
    if kind == "status":
        return any(map(_GOOD.match, seen)) or all(map(_BAD.fullmatch, seen))
    return kind != "q" or bool(seen)


def apply_quality(
    columns: dict[int, Column], names: dict[int, str], owned: dict[int, list[int]], record: Record
) -> dict[int, Column]:
    """The other columns, with each reading that is not good replaced by its quality."""
    if not owned:
        return columns
    texts = {at: columns[at].text() for at in owned}
    kinds = {at: str(quality_kind(names[at])) for at in owned}
    seen: dict[str, Counter[str]] = {kind: Counter() for kind in kinds.values()}
    for at, text in texts.items():
        counts = np.bincount(text.codes.astype(int) + 1).tolist()
        seen[kinds[at]] += Counter(dict(zip(["", *text.categories], counts, strict=False)))
    good = {kind: _good_codes(kind, each, len(seen) == 1, record) for kind, each in seen.items()}
    kept = {at: column for at, column in columns.items() if at not in owned}
    masked = 0
    for at, text in texts.items():
        words, codes = ["", *text.categories], text.codes.astype(int) + 1
        bad = np.array([word not in good[kinds[at]] for word in words])[codes]
        states = [
            word if len(word) > 1 and _BAD.fullmatch(word) else f"Quality {word}" for word in words
        ]
        for owner in owned[at]:
            masked += int((bad & ~np.isnan(kept[owner].numbers)).sum())
            rows = np.flatnonzero(bad & kept[owner].filled)
            state = Column(np.full(len(rows), np.nan), codes[rows], ["", *states[1:]])
            kept[owner] = kept[owner].overwritten(rows, state)
    record.decide(use_quality=True)
    record.note(
        f"The quality in {listed(dict.fromkeys(names[at] for at in owned), 3)} was not good for "
        f"{counted(masked, 'reading')}. Such readings count as missing."
    )
    return kept


def _good_codes(kind: str, seen: Counter[str], alone: bool, record: Record) -> set[str]:
    """The cells that mean good. A blank always does."""
    if record.options.good_quality is not None:
        given = {code.strip().casefold() for code in record.options.good_quality.split(",")}
        return {word for word in seen if word.casefold() in given} | {""}
    codes = {word: int(word) for word in seen if word.lstrip("-").isdecimal()}
    words = [word for word in seen if word and word not in codes]
    true = "false" if kind == "questionable" else "true"
    good = {word for word in words if _GOOD.match(word) or word.casefold() == true}
    if kind in _CONFIDENCE:
        good |= {word for word, code in codes.items() if code > 0}
    elif kind in ("validity", "valid", "good", "isgood"):
        good.add("1")
    elif kind in ("qualitydetail", "opcquality") or any(
        code in _OPC_GOOD for code in codes.values()
    ):
        good |= {word for word, code in codes.items() if code in _OPC_GOOD}
    elif "0" in codes and (not alone or "1" not in codes or "qualit" not in kind):
        good |= {"0", _WONDERWARE_INITIAL}
    elif not good and (unknown := [word for word in seen if not _BAD.fullmatch(word)]):
        commonest = max(unknown, key=seen.__getitem__)
        good.add(commonest)
        if commonest:
            record.decide(good_quality=commonest)
            record.remember(good_quality=commonest)
            record.note(
                f"The commonest quality, '{commonest}', was taken to mean good. If it does not, "
                "set the good quality codes."
            )
    return good | {""}
