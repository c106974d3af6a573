"""moto drops the tags that are sent inside CreateBucket, and the object sizes in a lifecycle's filters."""
import xmltodict
from moto.s3.responses import S3Response
from patch import patch


@patch(S3Response)
def _bucket_response_put(original, self, request, bucket_name, querystring):
    response = original(self, request, bucket_name, querystring)
    if not querystring and self.body:
        tags = xmltodict.parse(self.body, force_list=["Tag"])["CreateBucketConfiguration"].get("Tags") or {}
        self.backend.put_bucket_tagging(bucket_name, {tag["Key"]: tag["Value"] for tag in tags.get("Tag", [])})
    if "lifecycle" in querystring:
        self.backend.get_bucket(bucket_name).lifecycle_as_sent = self.body
    return response


@patch(S3Response)
def _bucket_response_get(original, self, bucket_name, querystring):
    response = original(self, bucket_name, querystring)
    if "lifecycle" not in querystring or not self.backend.get_bucket(bucket_name).rules:
        return response
    headers = response[1] if isinstance(response, tuple) else {}
    return 200, headers, self.backend.get_bucket(bucket_name).lifecycle_as_sent
