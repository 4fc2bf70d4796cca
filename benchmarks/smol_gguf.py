"""SmolLM2 and SmolVLM from their published weights to llama.cpp's format. conda-forge's build has no converter."""

import json
from collections.abc import Iterator
from pathlib import Path

import gguf
import numpy as np
from huggingface_hub import snapshot_download
from safetensors import deserialize

VISION_PARTS = ("model.vision_model.", "model.connector.")


def convert(repository: str, model: Path, projector: Path | None = None) -> None:
    """Weights are written as fp32, which conda-forge's build runs about ten times as fast as fp16."""
    folder = Path(snapshot_download(repository, allow_patterns=["*.json", "model.safetensors"], ignore_patterns="*/*"))
    config, tensors = _json(folder / "config.json"), dict(_tensors(folder / "model.safetensors"))
    seeing = {name: tensors.pop(name) for name in list(tensors) if name.startswith(VISION_PARTS)}
    if projector:
        _write(_projector(config, seeing), projector)
    _write(_language_model(config.get("text_config", config), tensors, folder), model)


def _json(path: Path) -> dict:
    return json.loads(path.read_text("utf-8"))


def _tensors(path: Path) -> Iterator[tuple[str, np.ndarray]]:
    """numpy has no bfloat16, which is the upper half of a float32."""
    for name, tensor in deserialize(path.read_bytes()):
        halves = np.frombuffer(tensor["data"], np.uint16).reshape(tensor["shape"])
        yield name, (halves.astype(np.uint32) << 16).view(np.float32)


def _language_model(config: dict, tensors: dict[str, np.ndarray], folder: Path) -> gguf.GGUFWriter:
    writer = gguf.GGUFWriter(None, "llama")
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(heads["q_proj"])
    writer.add_head_count_kv(heads["k_proj"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    _add_tokenizer(writer, folder)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, tensor in tensors.items():
        if count := heads.get(name.split(".")[-2]):
            # The rotary embedding pairs neighbours in llama.cpp, and halves in transformers.
            tensor = tensor.reshape(count, 2, -1, tensor.shape[1]).swapaxes(1, 2).reshape(tensor.shape)
        writer.add_tensor(names.get_name(name.replace("text_model.", ""), try_suffixes=(".weight",)), tensor)
    return writer


def _add_tokenizer(writer: gguf.GGUFWriter, folder: Path) -> None:
    tokenizer, config = _json(folder / "tokenizer.json"), _json(folder / "tokenizer_config.json")
    added = {token["content"]: token["id"] for token in tokenizer["added_tokens"]}
    ids = tokenizer["model"]["vocab"] | added
    tokens = sorted(ids, key=ids.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if token in added else gguf.TokenType.NORMAL for token in tokens])
    writer.add_token_merges(
        [pair if isinstance(pair, str) else " ".join(pair) for pair in tokenizer["model"]["merges"]]
    )
    writer.add_bos_token_id(ids[config["bos_token"]])
    writer.add_eos_token_id(ids[config["eos_token"]])
    writer.add_add_bos_token(False)
    writer.add_chat_template(config["chat_template"])


def _projector(config: dict, tensors: dict[str, np.ndarray]) -> gguf.GGUFWriter:
    """It states no size to cut images to, so each is seen as one tile: 1 pass of the encoder in place of up to 17."""
    writer, vision = gguf.GGUFWriter(None, "clip"), config["vision_config"]
    writer.add_clip_has_vision_encoder(True)
    writer.add_clip_projector_type(gguf.VisionProjectorType.IDEFICS3)
    writer.add_vision_projection_dim(config["text_config"]["hidden_size"])
    writer.add_vision_projector_scale_factor(config["scale_factor"])
    writer.add_vision_image_size(vision["image_size"])
    writer.add_vision_patch_size(vision["patch_size"])
    writer.add_vision_embedding_length(vision["hidden_size"])
    writer.add_vision_feed_forward_length(vision["intermediate_size"])
    writer.add_vision_block_count(vision["num_hidden_layers"])
    writer.add_vision_head_count(vision["num_attention_heads"])
    writer.add_vision_attention_layernorm_eps(vision["layer_norm_eps"])
    writer.add_vision_use_gelu(True)
    writer.add_vision_image_mean([0.5] * 3)
    writer.add_vision_image_std([0.5] * 3)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.MMPROJ, vision["num_hidden_layers"])
    for name, tensor in tensors.items():
        writer.add_tensor(names.get_name(name, try_suffixes=(".weight", ".bias")), tensor)
    return writer


def _write(writer: gguf.GGUFWriter, path: Path) -> None:
    """The file appears only when it is whole."""
    partial = path.with_suffix(".partial")
    writer.write_header_to_file(partial)
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    partial.replace(path)
