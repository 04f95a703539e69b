"""Creates the database and its first rows."""

import os

import django
from django.core.management import call_command

os.environ["DJANGO_SETTINGS_MODULE"] = "settings"
django.setup()
call_command("migrate", run_syncdb=True)

from django.contrib.auth.models import User
from library.models import Author, Book, City, Label

User.objects.create_superuser("admin", password="correct-horse")
author = Author.objects.create(name="Anonymous")
for name in ["Lisbon", "Lima", "Тверь", "Томск"]:
    City.objects.create(name=name)
for name in ["Epic", "Poetry", "Travel"]:
    Label.objects.create(name=name)
for title in ["Beowulf", "Gilgamesh", "Draft one", "Draft two"]:
    Book.objects.create(title=title, author=author)
