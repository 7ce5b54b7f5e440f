from sentlib.runs.machine import processor


def test_generations_that_share_a_brand_name_are_told_apart():
    old = {"brand_raw": "AMD EPYC", "family": 25, "model": 17, "flags": ["sse", "avx2"]}
    assert processor(old) == "AMD EPYC (family 25, model 17, avx2)"
    assert processor(old | {"family": 26}) != processor(old)


def test_a_processor_without_numbers_is_still_named():
    assert processor({"brand_raw": "Neoverse-N1", "flags": ["asimd"]}) == "Neoverse-N1 (asimd)"
