"""Real Terraform or OpenTofu, with its state in the mock's bucket and no provider to download."""

import os
import subprocess

from tests.servers import program

BACKEND = """
terraform {{
  backend "s3" {{
    bucket                      = "{bucket}"
    key                         = "{key}"
    region                      = "us-east-1"
    endpoints                   = {{ s3 = "{endpoint}" }}
    access_key                  = "testing"
    secret_key                  = "CANARY-backend-credential"
    use_path_style              = true
    use_lockfile                = true
    skip_credentials_validation = true
    skip_metadata_api_check     = true
    skip_requesting_account_id  = true
  }}
}}
"""


class Terraform:
    def __init__(self, name, folder, bucket, key):
        self.program, self.folder = program(name), folder
        folder.mkdir()
        endpoint = os.environ["AWS_ENDPOINT_URL"]
        (folder / "backend.tf").write_text(
            BACKEND.format(bucket=bucket.name, key=key, endpoint=endpoint)
        )
        (folder / "cli.tfrc").write_text(
            f'provider_installation {{\n filesystem_mirror {{ path = "{folder}" }}\n}}\n'
        )
        self.run("init")

    def run(self, *arguments, check=True):
        env = os.environ | {"TF_CLI_CONFIG_FILE": str(self.folder / "cli.tfrc"), "TF_INPUT": "0"}
        done = subprocess.run(
            [self.program, *arguments],
            cwd=self.folder,
            env=env,
            capture_output=True,
            text=True,
            timeout=300,
        )
        assert not (check and done.returncode), done.stderr
        return done

    def plan(self, code):
        """Saves `tfplan`, and returns the path of its JSON."""
        (self.folder / "main.tf").write_text(code)
        self.run("plan", "-out=tfplan")
        (self.folder / "plan.json").write_text(self.run("show", "-json", "tfplan").stdout)
        return self.folder / "plan.json"
