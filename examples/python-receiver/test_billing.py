import subprocess
import sys


def test_bills_whatever_the_shop_may_send():
    command = (
        "agent-pact expect --receiver billing --sender shop --type billing.request"
        " --pydantic billing:Invoice --handler billing:bill"
    )
    result = subprocess.run([*command.split(), "--python", sys.executable], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
