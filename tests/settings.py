"""The product's settings, in a data folder and with AWS settings that belong to this run alone."""

import atexit
import os
import shutil
import sys
import tempfile

_folder = tempfile.mkdtemp(prefix="tfportal-tests-")
atexit.register(shutil.rmtree, _folder, ignore_errors=True)
for _name in [
    name
    for name in os.environ
    if name.startswith(("AWS_", "TFPORTAL_", "TF_", "TG_", "GITHUB_", "GITLAB_"))
]:
    del os.environ[_name]
# Otherwise each of the many processes that the tests start would compile the product anew.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False
os.environ.update(
    TFPORTAL_DATA_DIR=_folder,
    # Never the developer's own: TEST_DATABASE_URL opts in to PostgreSQL.
    DATABASE_URL=os.environ.get("TEST_DATABASE_URL", ""),
    REDIS_URL="",
    # Nothing listens on this port; the `aws` fixture replaces it with the mock's.
    AWS_ENDPOINT_URL="http://127.0.0.1:9",
    AWS_ACCESS_KEY_ID="testing",
    AWS_SECRET_ACCESS_KEY="testing",
    AWS_DEFAULT_REGION="us-east-1",
    AWS_EC2_METADATA_DISABLED="true",
    AWS_CONFIG_FILE=os.devnull,
    AWS_SHARED_CREDENTIALS_FILE=os.devnull,
    CHECKPOINT_DISABLE="1",
)

from tfportal.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
# Otherwise each new test client would list the static files.
WHITENOISE_AUTOREFRESH = True
