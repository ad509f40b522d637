"""The billing agent: what it takes from the shop, and what it does with it."""
from decimal import Decimal

from pydantic import BaseModel, Field, field_validator


class Invoice(BaseModel):
    customer_id: str = Field(alias="customerId")
    amount: Decimal = Field(gt=0, decimal_places=2)
    note: str | None = None

    @field_validator("customer_id")
    @classmethod
    def is_no_guest(cls, value: str) -> str:
        if value.startswith("guest"):
            raise ValueError("guests pay in advance")
        return value


def bill(invoice: Invoice) -> str:
    note = (invoice.note or "").strip()
    return f"{invoice.customer_id} owes {invoice.amount}. {note}"
