"""One model for each kind of field, and an oracle that says which messages Pydantic takes."""
import collections, enum, ipaddress, json, pathlib, re, sys
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from fractions import Fraction
from typing import Annotated as A, Any, Literal, NamedTuple, NotRequired, Optional, Sequence, TypedDict, Union
from uuid import UUID
from pydantic import *
from pydantic import Field as F
from pydantic.alias_generators import to_camel


class Colour(str, enum.Enum):
    red = "red"
    text = "text"

class Level(enum.IntEnum):
    low = 1
    high = 10

class Large(enum.IntEnum):
    odd = 2**53 + 1

class Mixed(enum.Enum):
    one = 1
    word = "text"
    nothing = None

class Forgiving(str, enum.Enum):
    red = "red"

    @classmethod
    def _missing_(cls, value):
        return cls.red if value == "text" else None

def model(config={}, **fields):
    return create_model("Inner", __config__=ConfigDict(**config), **fields)

Cat = model(kind=(Literal["cat"], "cat"), a=(int, 1))
Dog = model(kind=(Literal["dog", "puppy"], "dog"))
camel = dict(alias_generator=to_camel, populate_by_name=True)

class Tree(BaseModel):
    a: int
    next: Optional["Tree"] = None
    _private: int = 0

class Dictionary(TypedDict):
    a: int
    b: NotRequired[str]

@with_config(extra="forbid", validate_by_name=True)
class Closed(TypedDict):
    b: A[int, F(alias="a")]

@dataclass
class Data:
    a: int
    b: str = "x"

class Pair(NamedTuple):
    a: int
    b: str = "x"

class Ordered(BaseModel):
    a: int

    @model_validator(mode="after")
    def positive(self):
        assert self.a > 1
        return self

class Hooked(BaseModel):
    a: int

    def model_post_init(self, context):
        assert self.a > 1

class Extras(BaseModel, extra="allow"):
    __pydantic_extra__: dict[str, int]
    a: int

class Computed(BaseModel):
    a: int
    b: str = F("x", exclude=True)
    c: int = None

    @computed_field
    def double(self) -> int:
        return 2 * self.a

def even(value):
    assert value % 2 == 0
    return value

def pattern(source):
    return A[str, F(pattern=source)]

EXACT = dict(
    any=Any, none=None, json_value=JsonValue, bool=bool, strict_bool=StrictBool,
    int=int, strict_int=StrictInt, positive=PositiveInt, ranged=A[int, F(ge=1, le=10)], fives=A[int, F(multiple_of=5)],
    float=float, strict_float=StrictFloat, finite=FiniteFloat, share=A[float, F(ge=0, lt=1)], tenths=A[float, F(multiple_of=0.1)],
    decimal=Decimal, price=A[Decimal, F(gt=0)], capped=A[Decimal, F(ge=Decimal("0.5"), le=100)], cents=A[Decimal, F(decimal_places=2)],
    money=A[Decimal, F(max_digits=3, decimal_places=1)], digits=A[Decimal, F(max_digits=2)], halves=A[Decimal, F(multiple_of=Decimal("0.5"))],
    fractional=A[Decimal, F(max_digits=2, decimal_places=2)],
    str=str, strict_str=StrictStr, sized=A[str, F(min_length=1, max_length=4)], numeric=A[str, F(coerce_numbers_to_str=True)],
    stripped=constr(strip_whitespace=True, min_length=1, max_length=4), lowered=constr(to_lower=True, pattern="^[A-Z]+$"),
    stripped_pattern=constr(strip_whitespace=True, pattern="^[a-z]+$"),
    word=pattern(r"^\w+$"), digit=pattern(r"^\d+$"), any_case=pattern(r"(?i)^[a-z]+$"), umlaut=pattern(r"(?i)^MÜLLER$"), scoped=pattern(r"^(?i:t)ext$"),
    dot=pattern(r"^.+$"), lines=pattern(r"(?m)^b$"), dotall=pattern(r"(?s)\Aa.b\z"), boundary=pattern(r"\bM.l\B"), letters=pattern(r"^[^\W\d_]+$"),
    posix=pattern(r"^[[:alpha:]\s-]+$"), script=pattern(r"^\p{Latin}\pL+$"), named=pattern(r"^(?P<n>\d{1,2})\.\S*$"), unlike=pattern(r"(?i)^[^a-s]"),
    compiled=pattern(re.compile(r"^[a-z]+$", re.I)), ahead=pattern(re.compile(r"(?=.*e)\w{,4}$")), ascii=pattern(re.compile(r"^\w+$", re.A)),
    bytes=bytes, short_bytes=conbytes(min_length=1, max_length=6), secret=SecretStr, path=pathlib.Path, ipv4=ipaddress.IPv4Address,
    date=date, strict_date=A[date, Strict()], late_date=A[date, F(gt=date(2024, 1, 1))],
    datetime=datetime, strict_datetime=A[datetime, Strict()], aware=AwareDatetime, naive=NaiveDatetime,
    late=A[datetime, F(ge=datetime(2024, 2, 29, 10, tzinfo=timezone.utc))], time=time, morning=A[time, F(lt=time(10))],
    timedelta=timedelta, strict_timedelta=A[timedelta, Strict()], short=A[timedelta, F(gt=timedelta(0), le=timedelta(days=1))],
    uuid=UUID, uuid1=UUID1, uuid4=UUID4, url=AnyUrl, http=HttpUrl, websocket=AnyWebsocketUrl, file=FileUrl,
    literal=Literal["red", "text"], literal_one=Literal[1, None], literal_true=Literal[True], literal_member=Literal[Colour.red],
    colour=Colour, level=Level, mixed=Mixed, optional=Optional[int], union=Union[int, str], bounded_union=A[Union[int, float], F(gt=1)],
    list=list[int], sized_list=conlist(int, min_length=1, max_length=2), sequence=A[Sequence[int], F(min_length=1)], deque=collections.deque[int],
    tuple=tuple[int, str], long_tuple=tuple[int, ...], empty_tuple=tuple[()], set=set[int], any_set=set, frozen=frozenset[str], omitting=list[OnErrorOmit[int]],
    dict=dict[str, int], int_keys=dict[int, int], strict_keys=dict[Optional[StrictInt], int], enum_keys=dict[Colour, Any], sized_dict=A[dict[str, Any], F(max_length=1)], default_dict=collections.defaultdict[str, int],
    typed_dict=Dictionary, dataclass=Data, named_tuple=Pair, root=RootModel[list[int]], tree=Tree, extras=Extras, computed=Computed,
    tagged=A[Union[Cat, Dog], F(discriminator="kind")], untagged=Union[Cat, Dog],
    aliased_tag=A[Union[model(camel, my_kind=(Literal["cat"], "cat")), model(camel, my_kind=(Literal["dog"], "dog"))], F(discriminator="my_kind")],
    number_tag=A[Union[model(a=(Literal[1], 1)), model(a=(Literal[2], 2))], F(discriminator="a")],
    forbid=model(dict(extra="forbid"), a=int), strict=model(dict(strict=True), a=int), short_strings=model(dict(str_max_length=1), b=str),
    alias=model(b=A[int, F(alias="a")]), by_name=model(camel, my_kind=str), optional_by_name=model(camel, my_kind=(str, "x")),
    closed_by_name=model(dict(camel, extra="forbid"), my_kind=(str, "x")), choices=model(c=A[int, F(validation_alias=AliasChoices("a", "b"))]),
    alias_path=model(c=A[int, F(validation_alias=AliasPath("next", "a"))]), alias_index=model(c=A[int, F(0, validation_alias=AliasPath("b", 1))]),
    shared_enum=model(dict(strict=True), a=Level, b=(Level, Level.low)),
    closed_alias=model(dict(extra="forbid"), b=A[int, F(alias="a")]), closed_optional_alias=model(dict(extra="forbid"), b=A[int, F(0, alias="a")]),
    closed_choices=model(dict(extra="forbid"), c=A[int, F(validation_alias=AliasChoices("a", "b"))]), closed_dictionary=Closed,
    enum_values=model(dict(use_enum_values=True), a=Level), counter=collections.Counter[str], date_keys=dict[A[date, Strict()], int],
    short_tuple=tuple[int, A[str, F(default="x")]], large=A[int, F(ge=2**53 + 1)], large_literal=Literal[2**53 + 1], large_enum=Large,
    bad_default=model(dict(validate_default=True), a=(int, "x")), skipped=SkipValidation[int],
)

wide = {f"field_{n}": (int, ...) for n in range(24)}
Wide = model(camel, **wide)
Wider = model(camel, **{**wide, "field_20": (int, 0)})

LOSSY = dict(
    after=A[int, AfterValidator(even)], before=A[int, BeforeValidator(lambda value: len(str(value)))], plain=A[int, PlainValidator(lambda value: 1)],
    wrap=A[int, WrapValidator(lambda value, handler: handler(value or 0))], ordered=Ordered, hooked=Hooked, forgiving=Forgiving,
    email=EmailStr, past=PastDatetime, future=FutureDate, ipv6=ipaddress.IPv6Address, any_ip=IPvAnyAddress, redis=RedisDsn, postgres=PostgresDsn,
    secret_number=Secret[int], base64=Base64Str, json=Json[list[int]], fraction=Fraction, complex=complex, byte_size=ByteSize, sized_set=conset(int, min_length=2, max_length=2),
    url_keys=model(dict(strict=True), a=(dict[AnyUrl, int], {})), bool_keys=dict[Literal[True], int], sized_omitting=A[dict[str, OnErrorOmit[int]], F(max_length=1)],
    verbose=pattern(r"(?x) t e x t"), back_reference=pattern(re.compile(r"(.)\1")),
    picked=A[Union[A[int, Tag("a")], A[str, Tag("b")]], Discriminator(lambda value: "a" if value == 1 else None)],
)

MODELS = {name: create_model("Message", v=(kind, ...)) for name, kind in {**EXACT, **LOSSY}.items()}
globals().update({f"M_{name}": each for name, each in MODELS.items()})


def written(each, value):
    """What the model writes for a message that it takes, in a list. Nothing if it refuses it."""
    try:
        message = each.model_validate_json('{"v":%s}' % value)
    except Exception:
        return None
    return [json.loads(message.model_dump_json(warnings=False, fallback=str))]


if __name__ == "__main__":
    values = json.load(sys.stdin)
    verdicts = {name: [written(each, value) for value in values] for name, each in MODELS.items()}
    print(json.dumps({"lossy": list(LOSSY), "verdicts": verdicts}))
