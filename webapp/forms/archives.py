from django import forms


class UploadForm(forms.Form):
    name = forms.CharField()
    size = forms.IntegerField(min_value=0)
