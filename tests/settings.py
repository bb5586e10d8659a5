"""The product's settings, in a throwaway home, so that no test can reach real data."""

import atexit
import os
import shutil
import tempfile

for name in [name for name in os.environ if name.startswith(("SUMLAB_", "OPENAI_"))]:
    del os.environ[name]
for name in ("DATABASE_URL", "REDIS_URL"):
    os.environ.pop(name, None)
os.environ["SUMLAB_HOME"] = tempfile.mkdtemp(prefix="sumlab-test-")
atexit.register(shutil.rmtree, os.environ["SUMLAB_HOME"], ignore_errors=True)
if url := os.environ.get("TEST_DATABASE_URL"):
    os.environ["DATABASE_URL"] = url
# Nothing listens there, so no test can reach the live service.
os.environ["SUMLAB_PROLIFIC_URL"] = "http://127.0.0.1:9/"

from annotate.config.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
