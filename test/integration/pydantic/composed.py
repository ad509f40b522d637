"""Models that are put together at random from the kinds of field, with messages for each and Pydantic's verdicts."""
import json, os, random, sys, warnings
from typing import Annotated as A, Optional, Union
from pydantic import AliasChoices, ConfigDict, Field, create_model
from field_types import EXACT, MODELS, written

warnings.simplefilter("ignore")
dice = random.Random(int(os.environ.get("SEED", 1)))
SETTINGS = [
    dict(strict=True), dict(extra="forbid"), dict(extra="allow"), dict(validate_by_name=True), dict(str_strip_whitespace=True),
    dict(str_max_length=3), dict(str_min_length=1), dict(coerce_numbers_to_str=True), dict(allow_inf_nan=False),
    dict(use_enum_values=True), dict(validate_by_alias=False, validate_by_name=True), dict(regex_engine="python-re"), dict(frozen=True),
]


def part(depth):
    """A type, and a function that writes JSON for it, given one that writes a value for a kind of field."""
    shape = dice.choice(["leaf"] * 4 + ["list", "optional", "union", "dict", "keys", "tuple", "model"]) if depth else "leaf"
    name = dice.choice(list(EXACT))
    if shape == "leaf":
        return EXACT[name], lambda leaf: leaf(name)
    if shape == "model":
        return model(depth - 1)
    (a, write), (b, write_other) = part(depth - 1), part(depth - 1)
    key = lambda text: text if text[0] == '"' else json.dumps(text)
    return {
        "list": lambda: (list[a], lambda leaf: f"[{write(leaf)}]"),
        "optional": lambda: (Optional[a], write),
        "union": lambda: (Union[a, b], lambda leaf: dice.choice([write, write_other])(leaf)),
        "dict": lambda: (dict[str, a], lambda leaf: '{"k":%s}' % write(leaf)),
        "keys": lambda: (dict[EXACT[name], a], lambda leaf: "{%s:%s}" % (key(leaf(name)), write(leaf))),
        "tuple": lambda: (tuple[a, b], lambda leaf: f"[{write(leaf)},{write_other(leaf)}]"),
    }[shape]()


def model(depth):
    fields, writers = {}, {}
    for name in [f"first{depth}", f"second{depth}"][: dice.randint(1, 2)]:
        kind, writers[name] = part(depth)
        alias = dice.choice([{}, {}, dict(alias=f"{name}_alias"), dict(validation_alias=AliasChoices(f"{name}_alias", name))])
        fields[name] = (kind, Field(dice.choice([..., None]), **alias))
    config = {key: value for each in dice.sample(SETTINGS, dice.randint(0, 2)) for key, value in each.items()}

    def write(leaf):
        keys = lambda name: dice.choice([[name]] * 3 + [[f"{name}_alias"]] * 3 + [[], [name, f"{name}_alias"]])
        return "{%s}" % ",".join(f'"{key}":{writer(leaf)}' for name, writer in writers.items() for key in keys(name))

    return create_model("Composed", __config__=ConfigDict(**config), **fields), write


COMPOSED = {}
while len(COMPOSED) < int(os.environ.get("MODELS", 100)):
    try:
        COMPOSED[f"C_{len(COMPOSED)}"] = model(2)
    except Exception:
        pass  # Pydantic refuses some combinations.
globals().update({name: each for name, (each, _) in COMPOSED.items()})


def takes(each, text):
    try:
        each.model_validate_json(text)
    except Exception:
        return False
    return True


if __name__ == "__main__":
    values = json.load(sys.stdin)
    taken = {name: [value for value in values if written(MODELS[name], value)] for name in EXACT}
    leaf = lambda name: dice.choice(taken[name] if dice.random() < 0.85 else values)
    texts = {name: [write(leaf) for _ in range(100)] for name, (_, write) in COMPOSED.items()}
    print(json.dumps({name: [[text, takes(each, text)] for text in texts[name]] for name, (each, _) in COMPOSED.items()}))
