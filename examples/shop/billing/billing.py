"""The billing agent. Run as a program, it answers one call from standard input."""

import json
import sys

from pydantic import BaseModel, Field


class Refund(BaseModel):
    orderId: str
    amount: float = Field(gt=0)
    creditNote: str | None = None


class Receipt(BaseModel):
    orderId: str
    refunded: float


def refund(request: Refund) -> Receipt:
    return Receipt(orderId=request.orderId, refunded=request.amount)


if __name__ == "__main__":
    asked = json.load(sys.stdin)
    print(refund(Refund.model_validate(asked["request"])).model_dump_json())
