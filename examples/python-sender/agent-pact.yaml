senders:
  orchestrator:
    command: python3 orchestrator.py produce
    samples: 3

record:
  routes:
    POST /invoices: billing.request
