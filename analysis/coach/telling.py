"""What a step of a game did, in a player's words."""

from oddsmith.analysis.coach.moment import UNSEEN, Faces, Step


def told(step: Step, you: int | None) -> str:
    """Tell a step to one player. At a real table there is no `you`, and nothing is kept secret."""
    actor, move = step.before.actor, step.move
    who = "You" if actor == you else f"Seat {(actor or 0) + 1}"
    is_hidden = move == UNSEEN or (step.before.is_secret and you not in (None, actor))
    if step.before.options:
        words = f"{who} chooses in secret." if is_hidden else _of_a_choice(step, who)
    elif actor is None:
        words = f"A {step.before.verb} is made face down." if is_hidden else _in_common(step)
    else:
        verb = step.before.verb + "s" * (actor != you)
        words = f"{who} {verb} {'in secret' if is_hidden else _spelled(tuple(move))}."
    return " ".join([words, *step.after.news]).strip()


def _of_a_choice(step: Step, who: str) -> str:
    """A player knows their own choice, and a forced one matters only if it ends the turn."""
    has_others = len(step.before.options) > 1
    is_news = who != "You" if has_others else step.after.begins_turn and step.after.news
    return f"{who}: {step.move}." if is_news else ""


def _in_common(step: Step) -> str:
    dice = "common dice are" if step.move[1:] else "common die is"
    return (
        f"The {'draw is' if step.before.verb == 'draw' else dice} {'-'.join(map(str, step.move))}."
    )


def _spelled(faces: Faces) -> str:
    between = "-" if all(isinstance(face, int) and face >= 0 for face in faces) else ", "
    return between.join(map(str, faces)).replace("_", " ")
