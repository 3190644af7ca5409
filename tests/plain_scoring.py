"""The rule for a word's score, on plain transformers and with nothing from negprobe."""

from functools import lru_cache

import torch
import transformers


@lru_cache(maxsize=1)
def _load(folder):
    config = transformers.AutoConfig.from_pretrained(folder)
    is_masked = config.architectures[0].endswith("ForMaskedLM")
    auto = transformers.AutoModelForMaskedLM if is_masked else transformers.AutoModelForCausalLM
    return (
        auto.from_pretrained(folder),
        transformers.AutoTokenizer.from_pretrained(folder),
        is_masked,
    )


@torch.no_grad()
def whole_sentence(folder, sentence, word):
    """The probability of the tokens that overlap `word`, and if causal of all after them too."""
    model, tokenizer, is_masked = _load(folder)
    start = sentence.index("[MASK]")
    encoded = tokenizer(sentence.replace("[MASK]", word), return_offsets_mapping=True)
    ids = torch.tensor([encoded["input_ids"]])
    # A token that holds only the space before the word is the word's too.
    first, last = start - (sentence[:start][-1:] == " "), start + len(word)
    own = [at for at, (a, b) in enumerate(encoded["offset_mapping"]) if a < last and b > first]
    if not is_masked:
        labels = ids.clone()
        labels[0, : own[0]] = -100
        loss = model(input_ids=ids, labels=labels).loss.double()
        return torch.exp(-loss * (ids.shape[1] - own[0])).item()
    probability = 1.0
    for done, at in enumerate(own):
        masked = ids.clone()
        masked[0, own[done:]] = tokenizer.mask_token_id
        probability *= model(input_ids=masked).logits[0, at].softmax(-1)[ids[0, at]].item()
    return probability
