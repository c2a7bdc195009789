"""Storage, the gate on publishing, retention and where work runs."""

from typing import Annotated

from wiki_pipeline.settings.section import Section, doc


class StoreSettings(Section, frozen=True):
    url: Annotated[str | None, doc("A bucket URL for the store. Defaults to `store/` in the home.")] = None
    options: Annotated[dict[str, str | bool | int], doc("fsspec options, such as `endpoint_url`.")] = {}


class GateSettings(Section, frozen=True):
    max_lost: Annotated[int, doc("Hold a build that loses or merges more entities than this...", ge=0)] = 20
    max_lost_share: Annotated[float, doc("...and more than this share of them.", ge=0, le=1)] = 0.2
    questions: Annotated[
        str | None,
        doc("A JSON Lines file in the home, of `question` with `expect` or `answers`, that a build must pass."),
    ] = None
    min_right: Annotated[
        float, doc("The share of that file's questions with `answers` that must be answered rightly.", ge=0, le=1)
    ] = 1.0
    new_models: Annotated[bool, doc("Hold the first build after a change to `[models]`, to compare it.")] = False


class RetentionSettings(Section, frozen=True):
    versions: Annotated[int, doc("How many of the newest versions are kept.", ge=1)] = 20


class ClusterSettings(Section, frozen=True):
    redis: Annotated[str, doc("The URL of Celery's broker. `$NAME` stands for an environment variable.")]
    postgres: Annotated[str, doc("The URL of Dagster's database. Give its password in `PGPASSWORD`.")]
    runs: Annotated[int, doc("Runs under way at once. Each keeps one worker process busy.", ge=1)] = 4
    redeliver_seconds: Annotated[
        int,
        doc("When a dead worker's batch goes to another. Keep it above the time that a batch takes.", ge=1),
    ] = 3600


class ExecutionSettings(Section, frozen=True):
    batch_size: Annotated[int, doc("Documents in one Dagster run.", ge=1)] = 500
    sensor_seconds: Annotated[int, doc("How often the sensor looks at the sources.", ge=1)] = 30
    reconcile: Annotated[str, doc("When the nightly schedule runs, as a cron line in UTC.")] = "0 3 * * *"
    cluster: ClusterSettings | None = None
