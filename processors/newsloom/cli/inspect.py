"""`newsloom inspect`"""

import argparse
from typing import TYPE_CHECKING

from newsloom.articles import Article, Rejected, batches
from newsloom.cli.files import add_file_arguments, chosen_files, report_rejected

if TYPE_CHECKING:
    from newsloom.settings import Settings

add_arguments = add_file_arguments


def main(arguments: argparse.Namespace, settings: "Settings") -> int:
    from newsloom.offline.inspection import Inspector
    from newsloom.offline.output import Output, json_lines
    from newsloom.readers import Reader

    inspector, status = Inspector(settings.method), 0
    with Output("-") as output:
        for items in batches(Reader(settings.input).files(chosen_files(arguments))):
            for item in items:
                if isinstance(item, Rejected):
                    report_rejected(item)
                    status = 1
            output.write(json_lines(inspector.inspect([item for item in items if isinstance(item, Article)])))
    return status
