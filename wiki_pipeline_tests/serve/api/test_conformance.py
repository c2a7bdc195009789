import pytest

from wiki_pipeline_tests.serve.api.serving import serving

pytestmark = pytest.mark.slow

EXAMPLES = 25


def test_generated_requests_get_only_the_replies_that_are_described(own):
    import schemathesis
    from hypothesis import HealthCheck, Phase, given, seed, settings
    from schemathesis import GenerationMode, checks

    wanted = [
        checks.not_a_server_error,
        checks.status_code_conformance,
        checks.content_type_conformance,
        checks.response_schema_conformance,
    ]
    # Made-up names are all unknown, so half of the requests name something that exists.
    real = {
        "q": "default timeout of the ledger-service orders",
        "name": "ledger-service",
        "id": own.column("select claim_id from config_params")[0],
        "path": "new.md",
        "old": "1",
        "new": "1",
    }
    succeeded = set()
    with serving(own, builds=False) as app:
        schema = schemathesis.openapi.from_dict(app.openapi())
        schema.app = app
        for operation in (result.ok() for result in schema.get_all_operations()):
            cases = operation.as_strategy() | operation.as_strategy(generation_mode=GenerationMode.NEGATIVE)

            @seed(1)
            @settings(
                max_examples=EXAMPLES,
                deadline=None,
                database=None,
                phases=[Phase.generate],
                suppress_health_check=list(HealthCheck),
            )
            @given(cases)
            def send(case):
                headers = {"Authorization": "Bearer writers"}
                case.call_and_validate(headers=headers, checks=wanted)
                for parameters in (case.path_parameters, case.query):
                    for name in list(parameters or ()):
                        if name in real and (name != "path" or parameters is case.path_parameters):
                            parameters[name] = real[name]
                        elif name == "at":
                            parameters[name] = "1"
                if case.call_and_validate(headers=headers, checks=wanted).status_code < 300:
                    succeeded.add(case.operation.label)

            send()
    assert {"GET /api/ask", "GET /api/nodes/{id}", "POST /api/entities", "GET /api/diff"} <= succeeded
