"""What a step is: a function, the results it needs and the settings it uses."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Generic, Self, TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Step(Generic[T]):
    """`run` gets the results of `needs`, then the values of `uses`, then `arguments`.

    It sees nothing else, so those make up its key, and a result can never be out of date.

    Attributes:
        name: Unique. A step named in `Recipe.skipped` has the result None.
        title: What the user reads while it runs. A step with a title is long: it runs as a job and
            also gets `progress`. One without is quick, and runs whenever it is asked for.
        uses: Attributes of the analysis, such as "recipe.goal.target".
        identity: For a quick step, the part of its result that later steps depend on. Renaming a
            region leaves the accepted rows as they were, and so leaves later results valid.
        keep: How many results to remember. Undoing a change brings a remembered one back.
    """

    name: str
    run: Callable[..., T]
    title: str = ""
    needs: tuple["Step[Any]", ...] = ()
    uses: tuple[str, ...] = ()
    arguments: tuple[Any, ...] = ()
    identity: Callable[[T], Any] | None = None
    keep: int = 6

    def given(self, *arguments: Any) -> Self:
        """This step for values that are not part of the recipe, such as the tag on show."""
        return replace(self, arguments=arguments)
