"""The product as its users reach it, inside the test's process."""

import uuid
from urllib.parse import urlencode

import boto3
from django.test import Client

from accounts import credentials, people
from inventory.models import Source, Workspace
from inventory.sources import add_location, ask_for_everything
from inventory.sync import foreground, listing

STATE_KEY = "prod/app/terraform.tfstate"


class Bucket:
    def __init__(self, s3, versioned=True):
        self.s3, self.name = s3, f"states-{uuid.uuid4().hex[:12]}"
        self.url = f"s3://{self.name}"
        s3.create_bucket(Bucket=self.name)
        if versioned:
            s3.put_bucket_versioning(
                Bucket=self.name, VersioningConfiguration={"Status": "Enabled"}
            )

    def put(self, content, key=STATE_KEY, **options):
        return self.s3.put_object(Bucket=self.name, Key=key, Body=content, **options).get(
            "VersionId"
        )

    def delete(self, key=STATE_KEY, **options):
        return self.s3.delete_object(Bucket=self.name, Key=key, **options).get("VersionId")

    def state_url(self, key=STATE_KEY):
        return f"{self.url}/{key}"

    def watch(self, **options):
        return add_location(Source, self.url, **options)

    def sync(self, full=True):
        """As `tfportal sync` does; or, if not `full`, as a scheduled poll does."""
        source = self.watch()
        if full:
            ask_for_everything(source)
        listing.poll(source)
        list(foreground.read_all([source]))
        return source

    def workspace(self, key=STATE_KEY):
        return Workspace.objects.get(url=self.state_url(key))


class Api:
    def __init__(self, role="admin", pattern="*", owner=None):
        token = credentials.create_token(role, role, pattern, owner)
        self.client = Client(headers={"Authorization": f"Bearer {token}"})

    def get(self, path, **query):
        return self.client.get(f"/api/v1/{path}", query)

    def post(self, path, body=b"{}", **query):
        return self.client.post(f"/api/v1/{path}?{urlencode(query)}", body, "application/json")

    def items(self, path, **query):
        reply = self.get(path, **query)
        found = []
        while True:
            assert reply.status_code == 200, reply.content
            found += reply.json()["items"]
            if not reply.json()["next"]:
                return found
            reply = self.client.get(reply.json()["next"])

    def submit(self, body, workspace, **query):
        reply = self.post("plans", body, workspace=workspace, **query)
        assert reply.status_code in (200, 201), reply.content
        return reply.json()

    def events(self, workspace, **query):
        """(kind, address) pairs, the oldest first."""
        found = self.items("events", workspace=workspace, **query)
        return [
            (e["kind"], e["address"])
            for e in sorted(found, key=lambda e: (e["version"], e["address"], e["kind"]))
        ]


def signed_in(role="admin", pattern="*", name=None):
    client = Client()
    client.force_login(people.add_person(name or f"{role}-{uuid.uuid4().hex[:6]}", role, pattern))
    return client


def s3_client(endpoint):
    return boto3.client("s3", endpoint_url=endpoint)
