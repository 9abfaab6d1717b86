"""Widgets made from settings, whose fields already hold their labels, help and bounds."""

from collections.abc import Callable, Sequence
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin

import streamlit as st
from pydantic.fields import FieldInfo

from islib_core.errors import SettingsError
from islib_core.settings import Settings
from pages.ui.text import plain, problem

S = TypeVar("S", bound=Settings)
T = TypeVar("T")
_AUTOMATIC = "Automatic"


def bound(
    widget: Callable[..., Any],
    label: str,
    value: T,
    on_change: Callable[[T], None],
    *,
    key: str,
    **options: Any,
) -> None:
    """A widget that always shows `value`, after an undo too, and reports what the user sets."""
    st.session_state[key] = value
    widget(label, key=key, on_change=lambda: on_change(st.session_state[key]), **options)


def settings_form(
    settings: S,
    key: str,
    fields: Sequence[str] | None = None,
    *,
    without: Sequence[str] = (),
    tags: Sequence[str] = (),
) -> S | None:
    """A form over the fields of a plain type. It gives the new settings once they are applied."""
    declared = type(settings).model_fields
    widgets = {name: _widget(name, declared[name], tags) for name in fields or declared}
    drawn = {name: draw for name, draw in widgets.items() if draw and name not in without}
    key = f"{key}:{hash(settings.model_dump_json())}"
    with st.form(key, border=False):
        values = {}
        for position, (name, draw) in enumerate(drawn.items()):
            if position % 3 == 0:
                columns = st.columns(3, vertical_alignment="bottom")
            with columns[position % 3]:
                field = declared[name]
                shared = {"key": f"{key}:{name}", "help": plain(field.description or "") or None}
                values[name] = draw(plain(field.title or name), getattr(settings, name), shared)
        if not st.form_submit_button("Apply"):
            return None
    try:
        return settings.changed(**values)
    except SettingsError as error:
        problem(error)
        return None


def differences(old: Settings, new: Settings) -> str:
    """What changed, in words for the record of decisions."""
    return "; ".join(
        f"{field.title or name}: {_shown(getattr(old, name))} → {_shown(getattr(new, name))}"
        for name, field in type(old).model_fields.items()
        if getattr(old, name) != getattr(new, name)
    )


def _shown(value: Any) -> str:
    if isinstance(value, tuple):
        return ", ".join(map(str, value)) or "none"
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "not set" if value is None else str(value)


_Draw = Callable[[str, Any, dict[str, Any]], Any]


def _widget(name: str, field: FieldInfo, tags: Sequence[str]) -> _Draw | None:
    kind: Any = field.annotation
    optional = get_origin(kind) in (Union, UnionType) and NoneType in get_args(kind)
    if optional and len(get_args(kind)) == 2:
        kind = next(each for each in get_args(kind) if each is not NoneType)
    item = get_args(kind)[0] if get_origin(kind) is tuple else None
    if item is str and (name == "tags" or name.endswith("_tags")):
        return _several(tags, optional)
    if get_origin(item) is Literal:
        return _several(get_args(item), optional)
    if get_origin(kind) is Literal or (kind is bool and optional):
        return _one_of([*[None] * optional, *(get_args(kind) or (True, False))])
    if kind is bool:
        return lambda label, value, shared: st.checkbox(label, value, **shared)
    if kind in (int, float):
        return _number(kind, field, optional)
    return _words(optional) if kind is str else None


def _several(choices: Sequence[Any], optional: bool) -> _Draw:
    def draw(label: str, value: Any, shared: dict[str, Any]) -> Any:
        options = list(dict.fromkeys([*choices, *(value or ())]))
        picked = tuple(st.multiselect(label, options, value, **shared))
        return picked or (None if optional else ())

    return draw


def _one_of(choices: list[Any]) -> _Draw:
    def draw(label: str, value: Any, shared: dict[str, Any]) -> Any:
        names = [_AUTOMATIC if choice is None else _shown(choice) for choice in choices]
        return choices[names.index(st.selectbox(label, names, choices.index(value), **shared))]

    return draw


def _number(kind: type, field: FieldInfo, optional: bool) -> _Draw:
    def limit(name: str) -> Any:
        return next(
            (kind(getattr(each, name)) for each in field.metadata if hasattr(each, name)), None
        )

    def draw(label: str, value: Any, shared: dict[str, Any]) -> Any:
        # Only a number box that starts empty can be emptied again, so the value goes in as state.
        st.session_state.setdefault(shared["key"], value)
        return st.number_input(
            label,
            limit("ge"),
            limit("le"),
            None if optional else "min",
            step=1 if kind is int else 0.01,
            format="%d" if kind is int else "%g",
            placeholder=_AUTOMATIC,
            **shared,
        )

    return draw


def _words(optional: bool) -> _Draw:
    def draw(label: str, value: Any, shared: dict[str, Any]) -> Any:
        hint = _AUTOMATIC if optional else None
        entered = st.text_input(label, value or "", placeholder=hint, **shared).strip()
        return entered or (None if optional else "")

    return draw
