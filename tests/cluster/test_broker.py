import ssl

import pytest

from engine.core.settings import Settings
from engine.runtime.jobs.cluster import application


@pytest.mark.parametrize(
    ("url", "checking"),
    [
        ("rediss://:password@127.0.0.1/0", ssl.CERT_REQUIRED),
        ("rediss://127.0.0.1/0?ssl_ca_certs=ca.pem", ssl.CERT_REQUIRED),
        ("rediss://127.0.0.1/0?ssl_cert_reqs=none", ssl.CERT_NONE),
        ("redis://127.0.0.1/0", None),
    ],
)
def test_tls_checks_the_certificate_unless_the_address_says_not_to(tmp_path, url, checking):
    """Nothing here connects."""
    shared = {"database_url": "postgresql://127.0.0.1/dawbot", "storage_url": "s3://bucket"}
    with application(Settings(home=tmp_path, broker_url=url, **shared)) as app, app.connection() as broker:
        assert app.backend.connparams.get("ssl_cert_reqs") == checking
        assert (broker.ssl or {}).get("ssl_cert_reqs") == checking
