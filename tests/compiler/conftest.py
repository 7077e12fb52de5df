import pytest
from support import need


@pytest.fixture(params=["numpy", "native"])
def backend(request):
    if request.param == "native":
        need("llvmlite")
    return request.param
