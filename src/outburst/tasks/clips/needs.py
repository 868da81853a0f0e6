"""What the first stage checks of the clips task, and what its other stages are built from."""

from collections.abc import Mapping

from outburst.audio.noises import Noises
from outburst.base.errors import OutburstError
from outburst.base.files import write_whole
from outburst.base.plugins import is_plugin, plugin_digest
from outburst.base.workspace import Project
from outburst.corpora.corpus import Corpus
from outburst.features.extractor import Extractor
from outburst.features.speech import tunable
from outburst.tasks.clips.centring import check_centring
from outburst.tasks.clips.settings import Clips
from outburst.tasks.clips.start import check_start, open_start


def needs(
    project: Project, corpus: Corpus, extractors: Mapping[str, Extractor]
) -> dict[str, list[str]]:
    """Hashes of the files that the settings name, by the stage that reads them."""
    settings = project.section("clips", Clips)
    head, noise = settings.head, settings.augment.noise
    if "transfer" in project.params.get("analyses", ()) and len(corpus.summary.corpora) < 2:
        raise OutburstError("The analysis `transfer` needs several corpora in clips.corpus.path.")
    if head.fine_tune:
        tunable(extractors, head.fine_tune)
    if head.centre != "none":
        check_centring(corpus, head.centre)
    model = [plugin_digest(head.network)] if is_plugin(head.network) else []
    if head.start_from:
        start = open_start(project, head.start_from)
        check_start(start, corpus, extractors, other_speakers=head.other_speakers)
        model.append(start.spec.checksum)
    # The report depends on this folder, whichever analyses fill it.
    note = b"Each name in the setting `analyses` gets a folder here.\n"
    write_whole(project.reports("clips", "analyses", "README.txt"), note)
    return {"preprocess": [Noises(project.find(noise)).digest] if noise else [], "train": model}
