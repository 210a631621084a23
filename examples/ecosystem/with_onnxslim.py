import onnxslim


class Adapter:
    """`slim` with its defaults."""

    name, version, types = "onnxslim", onnxslim.__version__, ["FLOAT", "FLOAT16", "INT64"]
    operations = {"transform": onnxslim.slim}
