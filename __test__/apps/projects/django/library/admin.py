from django.contrib import admin

from .models import Author, Book, City, Label

admin.site.register([Author, Label])
admin.site.register(City, search_fields=["name"])
admin.site.register(Book, autocomplete_fields=["city"], filter_horizontal=["labels"], search_fields=["title"])
