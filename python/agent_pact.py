"""Hands agent-pact the core schemas of Pydantic models, and their verdicts on messages.

Each argument is MODULE:CLASS, or MODULE:CLASS=MODULE:HANDLER. docs/contracts/python.md has the protocol.
"""
import asyncio, datetime, decimal, enum, functools, inspect, json, math, operator, os, pkgutil, re, sys, traceback

# What the user's code prints must not be taken for an answer.
answers = os.fdopen(os.dup(1), "w")
os.dup2(2, 1)
sys.path[0] = os.getcwd()

from pydantic import VERSION, TypeAdapter, ValidationError


def plain(value):
    """A core schema as JSON. What JSON cannot write becomes an object with a key that starts with $."""
    if isinstance(value, enum.Enum):
        return value.value if isinstance(value, (str, int, float)) else {"$member": plain(value.value)}
    if isinstance(value, decimal.Decimal) or isinstance(value, float) and not math.isfinite(value):
        return {"$text": str(value)}
    if value is None or isinstance(value, (str, int, float)):
        return value
    if isinstance(value, dict) and all(isinstance(key, str) for key in value):
        return {key: plain(each) for key, each in value.items()}
    if isinstance(value, dict):
        return {"$pairs": plain(list(value.items()))}
    if isinstance(value, (list, tuple)):
        return [plain(each) for each in value]
    if isinstance(value, (datetime.date, datetime.time)):
        return {"$text": value.isoformat()}
    if isinstance(value, datetime.timedelta):
        return value.total_seconds()
    if isinstance(value, re.Pattern):
        return {"$pattern": plain(value.pattern), "flags": int(value.flags)}
    if isinstance(value, functools.partial):
        return {**plain(value.func), "keywords": plain(value.keywords)}
    if isinstance(value, operator.attrgetter):
        return {"$name": repr(value)}
    named = value if hasattr(value, "__qualname__") else type(value)
    hook = inspect.isclass(value) and (getattr(value, "model_post_init", None) or getattr(value, "_missing_", None))
    return {"$name": f"{getattr(named, '__module__', '')}.{named.__qualname__}", "hook": plain(hook or None)}


def judge(adapter, handler, body):
    try:
        message = adapter.validate_json(json.dumps(body))
    except ValidationError as error:
        return {"outcome": "rejected", "errors": [{"path": each["loc"], "message": each["msg"]} for each in error.errors()]}
    result = handler and handler(message)
    if inspect.isawaitable(result):
        loop.run_until_complete(result)
    return {"outcome": "accepted"}


def load(model, handler=None):
    adapter = TypeAdapter(pkgutil.resolve_name(model))
    return adapter, handler and pkgutil.resolve_name(handler)


loop = asyncio.new_event_loop()
asyncio.set_event_loop(loop)
receivers = {argument: load(*argument.split("=")) for argument in sys.argv[1:]}
schemas = {name: plain(dict(adapter.core_schema, release=VERSION)) for name, (adapter, _) in receivers.items()}
print(json.dumps({"types": list(receivers), "schemas": schemas}), file=answers, flush=True)
for line in sys.stdin.buffer:
    request = json.loads(line)
    try:
        answer = judge(*receivers[request["type"]], request["body"])
    except Exception as error:
        frames = error.__traceback__.tb_next.tb_next
        answer = {"outcome": "failed", "error": "".join(traceback.format_exception(type(error), error, frames))}
    print(json.dumps(answer), file=answers, flush=True)
