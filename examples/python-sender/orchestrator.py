"""An agent that asks billing for an invoice. It uses Python's standard library alone.

python3 orchestrator.py produce    prints one message, for `agent-pact verify`
python3 orchestrator.py send URL   posts that message to billing
"""

import json
import sys
import urllib.request


def billing_request(customer_id):
    return {"customerId": customer_id, "amount": 1250.0, "currency": "EUR"}


def produce():
    asked = json.load(sys.stdin)  # {"type", "states", "sample"}
    if asked["type"] != "billing.request":
        sys.exit(f"The orchestrator does not send {asked['type']}.")
    json.dump(billing_request(f"c-{asked['sample']}"), sys.stdout)


def send(url):
    request = urllib.request.Request(
        url,
        data=json.dumps(billing_request("c-2041")).encode(),
        headers={"Content-Type": "application/json"},
    )
    with urllib.request.urlopen(request) as response:
        print(f"Billing answered {response.status}.")


if __name__ == "__main__":
    {"produce": produce, "send": send}[sys.argv[1]](*sys.argv[2:])
