from django import template

from webapp.services.keeping import disk, disk_use

register = template.Library()
register.simple_tag(disk.is_full, name="disk_is_full")
register.simple_tag(disk_use.of, name="disk_use_of")
