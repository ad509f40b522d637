"""A stand-in for the billing agent, which accepts every request: python3 billing.py [PORT]"""

import sys
from http.server import BaseHTTPRequestHandler, HTTPServer


class Billing(BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response(204)
        self.end_headers()


server = HTTPServer(("127.0.0.1", int(sys.argv[1]) if sys.argv[1:] else 0), Billing)
print(f"listening on http://127.0.0.1:{server.server_port}", flush=True)
server.serve_forever()
