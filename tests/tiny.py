"""Tiny models with random weights, and tokenizers of each real kind."""

import re

import torch
import transformers as t
from tokenizers import AddedToken, Tokenizer, decoders, models, pre_tokenizers, processors, trainers

from core.study.reading.files import DATA

WORDS = sorted(
    {
        word
        for name in (
            "paper.toml",
            "controls.toml",
            "matched.toml",
            "examples.toml",
            "professions.csv",
            "female-names.txt",
            "male-names.txt",
        )
        for word in re.findall(r"[A-Za-z]+", (DATA / name).read_text())
    }
    | {"she", "She", "he", "He", "draw", "Draw", "write", "fly", "never"}
)
SPECIAL = {
    "cls_token": "<s>",
    "pad_token": "<pad>",
    "sep_token": "</s>",
    "unk_token": "<unk>",
    "mask_token": "<mask>",
}
SMALL = {
    "hidden_size": 32,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "intermediate_size": 48,
    "max_position_embeddings": 130,
    "initializer_range": 0.4,
    "pad_token_id": 1,
    "bos_token_id": 0,
    "eos_token_id": 2,
}


def tokenizer(style, template="<s> $A </s>", absorbs_space=True):
    special = list(SPECIAL.values())
    if style == "wordpiece":
        letters = "abcdefghijklmnopqrstuvwxyz"
        pieces = [*special, *WORDS, *letters, *".,'$0123456789", *(f"##{c}" for c in letters)]
        vocab = {piece: index for index, piece in enumerate(dict.fromkeys(pieces))}
        core = Tokenizer(models.WordPiece(vocab, unk_token="<unk>"))
        core.pre_tokenizer, core.decoder = pre_tokenizers.BertPreTokenizer(), decoders.WordPiece()
    else:
        core = Tokenizer(models.BPE(unk_token="<unk>"))
        if style == "bytes":
            core.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
            core.decoder, alphabet = decoders.ByteLevel(), pre_tokenizers.ByteLevel.alphabet()
        else:
            core.pre_tokenizer, core.decoder = pre_tokenizers.Metaspace(), decoders.Metaspace()
            alphabet = list(".,'")
        trainer = trainers.BpeTrainer(
            special_tokens=special, initial_alphabet=alphabet, show_progress=False
        )
        core.train_from_iterator(["draw " + " ".join(WORDS), "Draw"], trainer)
    ids = [(token, core.token_to_id(token)) for token in ("<s>", "</s>")]
    core.post_processor = processors.TemplateProcessing(single=template, special_tokens=ids)
    core.add_special_tokens([AddedToken("<mask>", lstrip=absorbs_space, special=True)])
    return t.PreTrainedTokenizerFast(tokenizer_object=core, **SPECIAL)


def _xlnet(vocab_size):
    sizes = {"d_model": 32, "n_layer": 2, "n_head": 4, "d_inner": 48, "initializer_range": 0.4}
    return t.XLNetLMHeadModel(t.XLNetConfig(vocab_size=vocab_size, pad_token_id=1, **sizes))


def _sized(model, config, **more):
    return lambda vocab_size: model(config(vocab_size=vocab_size, **(SMALL | more)))


def _without(config, *unknown):
    return lambda **sizes: config(**{k: v for k, v in sizes.items() if k not in unknown})


def _causal(family):
    # The window is longer than a sentence, and far shorter than a tree of them. Qwen2's tokenizer
    # adds a token.
    more = {"num_key_value_heads": 2, "head_dim": 8, "sliding_window": 60, "initializer_range": 0.2}
    if family in ("gemma3_text", "mistral"):  # these also chat, which takes a longer prompt
        more["max_position_embeddings"] = 400
    if family == "qwen3_moe":
        more |= {"num_experts": 4, "num_experts_per_tok": 2, "moe_intermediate_size": 16}
    if family == "gpt_neo":
        more = {
            "attention_types": [[["global", "local"], 1]],
            "window_size": 60,
            "max_position_embeddings": 400,
        }
    return lambda vocab_size: t.AutoModelForCausalLM.from_config(
        t.AutoConfig.for_model(family, vocab_size=vocab_size + 1, **(SMALL | more))
    )


def _t5(vocab_size):
    sizes = {"d_model": 32, "d_kv": 8, "d_ff": 48, "num_layers": 2, "num_heads": 4}
    ids = {"pad_token_id": 1, "decoder_start_token_id": 1, "eos_token_id": 2}
    return t.T5ForConditionalGeneration(
        t.T5Config(
            vocab_size=vocab_size,
            feed_forward_proj="gated-gelu",
            initializer_factor=3.0,
            **sizes,
            **ids,
        )
    )


def _with_images(family, text_family, vision_family):
    vision = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 2}
    vision |= {"num_attention_heads": 2, "image_size": 32, "patch_size": 2}

    def make(vocab_size):
        config = t.AutoConfig.for_model(
            family,
            text_config=_causal(text_family)(vocab_size).config.to_dict(),
            vision_config={"model_type": vision_family, **vision},
        )
        return t.AutoModelForImageTextToText.from_config(config)

    return make


MORE_FAMILIES = ["gemma3_text", "mistral", "phi3", "qwen3", "olmo3", "qwen3_moe", "mixtral", "glm4"]
# A window that counts places in the whole tree, positions from a mask, and a running state.
NO_TREE = ["gpt_neo", "bloom", "mamba"]
CHAT_TEMPLATE = (
    "{% for turn in messages %}<s>{{ turn.role }}\n{{ turn.content }}</s>{% endfor %}<s>assistant\n"
)
RECIPES = {
    "bert": (_sized(t.BertForMaskedLM, t.BertConfig), ["wordpiece"]),
    "bert-relu": (_sized(t.BertForMaskedLM, t.BertConfig, hidden_act="relu"), ["wordpiece"]),
    "distilbert": (
        _sized(
            t.DistilBertForMaskedLM,
            _without(t.DistilBertConfig, "intermediate_size"),
            hidden_dim=48,
        ),
        ["wordpiece"],
    ),
    "roberta": (_sized(t.RobertaForMaskedLM, t.RobertaConfig), ["bytes"]),
    "home-roberta": (
        _sized(t.RobertaForMaskedLM, t.RobertaConfig),
        ["bytes", "<s> $A </s>", False],
    ),
    "modernbert": (
        _sized(
            t.ModernBertForMaskedLM,
            t.ModernBertConfig,
            num_hidden_layers=4,
            local_attention=16,
            cls_token_id=0,
            sep_token_id=2,
        ),
        ["bytes"],
    ),
    "albert": (_sized(t.AlbertForMaskedLM, t.AlbertConfig, embedding_size=16), ["metaspace"]),
    "gpt2": (
        _sized(t.GPT2LMHeadModel, _without(t.GPT2Config, "intermediate_size")),
        ["bytes", "$A"],
    ),
    "llama": (
        _sized(
            t.LlamaForCausalLM, t.LlamaConfig, num_key_value_heads=2, max_position_embeddings=400
        ),
        ["bytes", "<s> $A"],
    ),
    "neox": (_sized(t.GPTNeoXForCausalLM, t.GPTNeoXConfig), ["bytes", "$A"]),
    "xlm-roberta": (_sized(t.XLMRobertaForMaskedLM, t.XLMRobertaConfig), ["metaspace"]),
    **{family: (_causal(family), ["bytes", "<s> $A"]) for family in (*MORE_FAMILIES, *NO_TREE)},
    "deberta": (_sized(t.DebertaV2ForMaskedLM, t.DebertaV2Config, legacy=False), ["wordpiece"]),
    "gemma3": (_with_images("gemma3", "gemma3_text", "siglip_vision_model"), ["bytes", "<s> $A"]),
    "llava": (_with_images("llava", "mistral", "clip_vision_model"), ["bytes", "<s> $A"]),
    "t5": (_t5, ["metaspace", "$A </s>"]),
    "xlnet": (_xlnet, ["metaspace", "$A </s> <s>"]),
    "classifier": (_sized(t.BertForSequenceClassification, t.BertConfig), ["wordpiece"]),
    "encoder": (_sized(t.BertModel, t.BertConfig), ["wordpiece"]),
}


def build(kind, folder, seed=0):
    make, style = RECIPES[kind]
    words = tokenizer(*style)
    if kind in ("llama", "gpt_neo", "llava"):
        words.chat_template = CHAT_TEMPLATE
    torch.manual_seed(seed)
    model = make(len(words))
    with torch.no_grad():  # biases start at zero, which would hide one that a scorer dropped
        for name, parameter in model.named_parameters():
            if name.endswith("bias") or "norm" in name.lower():
                parameter += torch.randn_like(parameter) * 0.1
    model.save_pretrained(folder)
    words.save_pretrained(folder)
    return folder
