from django.urls import path

from webapp.views import archives

urlpatterns = [
    path("archives", archives.archives, name="archives"),
    path("archives/<int:archive_id>/remove", archives.remove, name="remove-archive"),
    path("archives/files", archives.upload_whole, name="upload-archives"),
    path("archives/uploads", archives.start_upload, name="start-upload"),
    path("archives/uploads/<int:upload_id>/<int:number>", archives.receive_piece, name="upload-piece"),
    path("archives/uploads/<int:upload_id>/cancel", archives.cancel_upload, name="cancel-upload"),
]
