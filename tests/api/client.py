import httpx

from tests.samples import customers_frame

OPERATOR_TOKEN = "the-operator's-own-token"
LINK_TOKEN = "link_for-this-process"


class Client(httpx.Client):
    def __init__(self, url, token):
        super().__init__(base_url=url, headers={"Authorization": f"Bearer {token}"}, timeout=180, trust_env=False)
        self.url, self.token = url, token

    def sent(self, path, **body):
        """The reply to a POST that is to succeed. A run is waited for."""
        response = self.post(f"/v1/{path}", json=body, params={"wait": 120})
        assert response.is_success, response.text
        return response.json()

    def another(self):
        return Client(self.url, self.sent("tokens", name="another")["token"])

    def upload(self, name="customers.csv", content=None, group="default"):
        content = customers_frame() if content is None else content
        content = content if isinstance(content, bytes) else content.to_csv(index=False)
        response = self.post("/v1/datasets", files={"files": (name, content)}, data={"group": group})
        assert response.status_code == 201, response.text
        return response.json()[0]["id"]
