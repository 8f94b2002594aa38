"""One dialogue with its ask: all that is graded."""

from collections.abc import Sequence
from dataclasses import dataclass

from gametime_common.asks import Ask
from gametime_common.tasks import Task
from gametime_common.words import Alignment, text_of
from gametime_judge.english.tokens import Speech
from gametime_judge.turns import Turns


@dataclass(frozen=True)
class Dialogue:
    """`turns` are facts. `ask` is an interpretation, on the recording's clock, and `unread` says why there is none.

    `prompt` has the prompt's words even where the recording lacks them; `turns.prompt` is empty then. In `alignment`,
    the user's words are the prompt's own where those are known. `anchors_s` has the moment of each step's `after` or
    `with`, or None. In a reactive task, `orders` are the cue that counts and then any that ends its hold.
    """

    alignment: Alignment
    task: Task
    prompt: Speech
    turns: Turns
    ask: Ask | None = None
    unread: str = ""
    anchors_s: Sequence[float | None] = ()
    orders: Sequence[Speech] = ()
    true_text: str = ""

    @property
    def text(self) -> str:
        """The prompt as it was written where that is known, and else as it was heard."""
        return self.true_text or text_of(self.alignment.user)
