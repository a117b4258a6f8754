"""Prints, for each request, whether the specification's own library takes its signature."""

import json
import sys

from standardwebhooks import Webhook, WebhookVerificationError


def is_valid(secret, request):
    try:
        Webhook(secret).verify(request["body"], request["headers"])
    except WebhookVerificationError:
        return False
    return True


print(json.dumps([is_valid(sys.argv[1], request) for request in json.loads(sys.argv[2])]))
