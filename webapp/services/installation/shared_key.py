"""The secret key on PostgreSQL. It is in the database, since that is all that the machines share."""

from webapp import data_folder
from webapp.models.workspace import SharedKey


def get() -> str:
    return SharedKey.objects.get_or_create(pk=1, defaults={"key": data_folder.new_secret_key()})[0].key


def replace(key: str) -> None:
    SharedKey(pk=1, key=key).save()
