"""CloudFront gives a distribution's settings back as they were sent. moto drops some, and makes up others."""
import re

import xmltodict
from moto.cloudfront.responses import CloudFrontResponse
from patch import patch


@patch(CloudFrontResponse)
def get_distribution(original, self):
    status, headers, body = original(self)
    sent = self.backend.distributions[self.path.split("/")[-1]].distribution_config.config
    # AWS adds this, and the provider relies on it.
    sent = {"OriginGroups": {"Quantity": 0}, **sent}
    settings = xmltodict.unparse({"DistributionConfig": sent}, full_document=False)
    return status, headers, re.sub(r"<DistributionConfig>.*</DistributionConfig>", lambda _: settings, body, flags=re.S)
