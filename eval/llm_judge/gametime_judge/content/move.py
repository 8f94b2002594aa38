"""A move in rock, paper, scissors."""

from collections.abc import Sequence

from gametime_common.asks import Content
from gametime_judge.content.attempt import Attempt
from gametime_judge.english.sounds import likeness, same_word
from gametime_judge.english.tokens import REMARK_PAUSE_S, Token

MOVES = ("rock", "paper", "scissors")


def attempt(content: Content, tokens: list[Token], _user: Sequence[Token]) -> Attempt:
    moves = [
        token._replace(text=move)
        for token in tokens
        for move in content.items
        if same_word(move, token.text) or (token.text[0] == move[0] and likeness(move, token.text) > 0.75)
    ]
    # An agent may chant along; "rock, paper, scissors" in order is the chant and no move.
    chants = [
        at
        for at in range(len(moves))
        if tuple(move.text for move in moves[at : at + 3]) == content.items
        and not any(moves[at].start_s < token.start_s < moves[at + 1].start_s for token in tokens)
    ]
    played = [move for at, move in enumerate(moves) if not any(start <= at < start + 3 for start in chants)]
    if not played:
        return Attempt(1, "played no move")
    hedged = [m for m in played[1:] if m.text != played[0].text and m.start_s - played[0].end_s < REMARK_PAUSE_S]
    return (
        Attempt(2, "played more than one move", played[:1])
        if hedged
        else Attempt(5, f"played {played[0].text}", played[:1])
    )
