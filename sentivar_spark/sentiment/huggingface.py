"""Labels from any Hugging Face text classifier. It needs the `huggingface` extra."""

from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from sentivar_spark.errors import SentivarError, UsageError
from sentivar_spark.ingest.labels import label_mapping, plain_label

BATCH = 32
LONGEST = 512  # Tokens


class HuggingFaceModel(NamedTuple):
    name: str
    sentiments: tuple[str, ...]  # By the model's label number
    version: str

    @classmethod
    def find(cls, name: str, label_map: tuple[str, ...]) -> "HuggingFaceModel":
        """Check on the driver that the model is there, and that its labels are known."""
        folder = Path(name).expanduser()
        name = str(folder.resolve()) if folder.is_dir() else name
        try:
            config = _transformers().AutoConfig.from_pretrained(name, trust_remote_code=False)
            labels = [label for _, label in sorted(config.id2label.items())]
            mapping = label_mapping(labels, label_map)
            sentiments = tuple(mapping[plain_label(label)] for label in labels)
        except KeyError as label:
            raise UsageError(f"The model {name} also has the label {label}. Add it to --label-map.") from None
        except (OSError, ValueError) as error:
            raise UsageError(f"Can't load the model {name}. Check --hf-model. {str(error).splitlines()[0]}") from None
        except SentivarError as error:
            raise UsageError(f"Can't use the model {name}: {error}") from None
        changed = [file.stat().st_mtime_ns for file in sorted(folder.iterdir())] if folder.is_dir() else []
        return cls(name, sentiments, f"{getattr(config, '_commit_hash', None)} {changed}")

    def label(self, texts: list[str]) -> list[str]:
        tokenizer, model = _load(self.name)
        labels = [""] * len(texts)
        order = sorted(range(len(texts)), key=lambda place: len(texts[place]))  # So that little of a batch is padding.
        for places in (order[start : start + BATCH] for start in range(0, len(order), BATCH)):
            longest = min(tokenizer.model_max_length, LONGEST)
            batch = tokenizer(
                [texts[at] for at in places], padding=True, truncation=True, max_length=longest, return_tensors="pt"
            )
            for place, number in zip(places, model(**batch).logits.argmax(-1).tolist(), strict=True):
                labels[place] = self.sentiments[number]
        return labels


@cache
def _load(name: str) -> tuple[Any, Any]:
    """Once for each Python worker. Neither the model's own code nor pickled weights are run."""
    transformers = _transformers()
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        model = transformers.AutoModelForSequenceClassification.from_pretrained(
            name, trust_remote_code=False, weights_only=True
        )
    except (OSError, ValueError) as error:
        raise UsageError(
            f"A worker can't load the model {name}. Check --hf-model. {str(error).splitlines()[0]}"
        ) from None
    return tokenizer, model.eval().requires_grad_(False)


def _transformers() -> Any:
    try:
        import transformers
    except ImportError:
        raise UsageError(
            "the huggingface extra isn't installed. In a clone, run: pip install '.[huggingface]'"
        ) from None
    return transformers
