from argparse import Namespace

from lakehouse.jars import install_jars, installed_jars, jars_folder
from lakehouse.spark import spark_properties
from lakehouse.spark_sql import view_script
from lakehouse.store import Lakehouse
from schemas.errors import MedkgError
from schemas.home import Home


def main(home: Home, options: Namespace) -> int:
    settings = home.settings.spark
    if options.action == "install":
        fetched = install_jars(settings)
        print(f"{len(installed_jars(settings))} jars are in {jars_folder(settings)}; {fetched} were fetched")
    elif options.action == "properties":
        jars = ":".join(map(str, installed_jars(settings)))
        for name, value in (spark_properties(home) | {"spark.driver.extraClassPath": jars}).items():
            print(name, value)
    else:
        lake = Lakehouse(home.lakehouse_uri)
        if not lake.exists:
            raise MedkgError(f"{home.location} is empty; add records with `med run PATH`")
        print(view_script(lake, home.settings.licences.held), end="")
    return 0
