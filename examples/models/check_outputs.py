"""Checks both programs against the `transformers` library on PyTorch, tokenizers included."""

import sys

import torch
from run_example import GPT2, MINILM, REVISIONS, report
from transformers import AutoModel, AutoModelForCausalLM, AutoTokenizer

TOKENS, TOLERANCE = 48, 1e-4
PROMPTS = [
    "The",
    "Compilers are programs that",
    (
        "In a café in São Paulo, 3 engineers argued for most of an afternoon about whether it is"
        " better to write a compiler by hand or to generate it from a specification, until one of"
        " them stood up and said"
    ),
]
BATCHES = [
    ["How do I bake bread?", "Knead the dough and let it rise.", "Stocks fell.", "", "Naïve 猫!"],
    ["a", "b"],
    ["A text that is too long is cut.", "Many words follow. " * 80],
]


def check_generation() -> bool:
    tokenizer = AutoTokenizer.from_pretrained(GPT2, revision=REVISIONS[GPT2])
    model = AutoModelForCausalLM.from_pretrained(GPT2, revision=REVISIONS[GPT2])
    passed = True
    for prompt in PROMPTS:
        ours = report("generate", prompt, "--tokens", str(TOKENS))
        given = tokenizer(prompt, return_tensors="pt")
        theirs = model.generate(**given, max_new_tokens=TOKENS, do_sample=False)[0].tolist()
        is_same = ours["prompt"] + ours["tokens"] == theirs
        counts = f"{len(ours['prompt'])} + {len(ours['tokens'])} tokens"
        print(f"distilgpt2, {counts}: {'the same' if is_same else 'DIFFERENT'}")
        passed &= is_same
    return passed


def check_embeddings() -> bool:
    tokenizer = AutoTokenizer.from_pretrained(MINILM, revision=REVISIONS[MINILM])
    model = AutoModel.from_pretrained(MINILM, revision=REVISIONS[MINILM])
    passed = True
    for texts in BATCHES:
        ours = report("rank", *texts)
        given = tokenizer(texts, padding=True, truncation=True, max_length=256, return_tensors="pt")
        mask = given["attention_mask"].unsqueeze(-1)
        means = (model(**given).last_hidden_state * mask).sum(1) / mask.sum(1)
        theirs = torch.nn.functional.normalize(means)
        error = (torch.tensor(ours["embeddings"]) - theirs).abs().max().item()
        print(f"MiniLM, shape {ours['shape']}: largest difference {error:.1e}")
        passed &= error <= TOLERANCE
    return passed


if __name__ == "__main__":
    with torch.no_grad():
        outcomes = [check_generation(), check_embeddings()]
    print("passed" if all(outcomes) else "FAILED")
    sys.exit(not all(outcomes))
