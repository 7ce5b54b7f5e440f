"""The four networks in PyTorch. They do not pack or mask, so that its fused CPU kernels apply."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import scale
from torch import nn
from torch.nn import functional

from sentlib.models.contrastive import hide_words, label_ties


class GloWord(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.gru = nn.GRU(600, 128, batch_first=True, bidirectional=True)
        hidden = [layer for size in (256, 128) for layer in (nn.Linear(size, 128), nn.ReLU(), nn.Dropout(0.4))]
        self.head = nn.Sequential(*hidden, nn.Linear(128, 1))

    def forward(self, x: Any) -> Any:
        return self.head(self.gru(x)[0].max(1).values)


class Stacked(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.gru = nn.GRU(300, 64, 6, batch_first=True, bidirectional=True)
        self.maps = nn.Sequential(
            nn.Conv1d(128, 128, 3, padding=1), nn.ReLU(), nn.Conv1d(128, 64, 3, padding=1), nn.ReLU()
        )
        self.head = nn.Sequential(nn.Dropout(0.3), nn.Linear(64, 64), nn.ReLU(), nn.Linear(64, 1))

    def forward(self, x: Any) -> Any:
        return self.head(self.maps(self.gru(x)[0].transpose(1, 2)).max(2).values)


class Attention(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.maps = nn.ModuleList(nn.Conv1d(500, 128, width, padding=width // 2) for width in (1, 2, 3))
        self.lstm = nn.LSTM(384, 64, batch_first=True, bidirectional=True)
        self.key, self.query, self.score = nn.Linear(128, 64), nn.Linear(128, 64), nn.Linear(64, 1)
        self.head = nn.Sequential(nn.Dropout(0.2), nn.Linear(128, 1))

    def forward(self, x: Any) -> Any:
        x = x.transpose(1, 2).contiguous()
        x = torch.cat([functional.max_pool1d(conv(x)[..., : x.shape[2]], 2).tanh() for conv in self.maps], 1)
        x, (final, _) = self.lstm(x.transpose(1, 2))
        weights = self.score((self.key(x) + self.query(torch.cat(list(final), 1))[:, None]).tanh()).softmax(1)
        return self.head((weights * x).sum(1))


class Food(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.lstm = nn.LSTM(100, 128, batch_first=True)
        self.drop, self.norm, self.guess = nn.Dropout(0.5), nn.BatchNorm1d(128), nn.Linear(128, 2002)

    def forward(self, x: Any) -> Any:
        self.steps = self.lstm(x)[0]
        return self.norm(self.drop(self.steps.relu()).max(1).values)

    def loss(self, vectors: Any, y: Any, hidden: Any) -> Any:
        unit, itself = functional.normalize(vectors.float()), torch.eye(len(y))
        log_odds, partners = (unit @ unit.T / 0.1 - 1e9 * itself).log_softmax(1), (y[:, None] == y).float() - itself
        pairs = -((log_odds * partners).sum(1) / partners.sum(1).clamp(min=1)).mean()
        guesses = self.guess(self.steps.flatten(0, 1)[hidden[:, 0]])
        return pairs + 0.1 * functional.cross_entropy(guesses, hidden[:, 1], ignore_index=0)


class Learner:
    """The same two methods as sentlib's own learner."""

    def __init__(self, name: str, embedding: Any, bfloat16: bool) -> None:
        body = {"gloword": GloWord, "mbi_grumconv": Stacked, "bilstm_attention": Attention, "contrastive_food": Food}
        self.body: Any = body[name]()
        words = nn.Embedding.from_pretrained(torch.from_numpy(embedding), freeze=name != "bilstm_attention")
        self.model = nn.Sequential(words, self.body)
        self.adam = torch.optim.Adam([p for p in self.model.parameters() if p.requires_grad], fused=True)
        self.precision = lambda: torch.autocast("cpu", torch.bfloat16, enabled=bfloat16)
        torch.set_flush_denormal(True)
        # oneDNN has no bfloat16 LSTM on processors that lack the type.
        torch.backends.mkldnn.enabled = not bfloat16 or torch.ops.mkldnn._is_mkldnn_bf16_supported()

    def train_epoch(self, batches: Iterable[Any], rng: np.random.Generator) -> None:
        batches, is_food = list(batches), isinstance(self.body, Food)
        appeal = label_ties(batches, 2002, 3) if is_food else None
        self.model.train()
        for x, labels in batches:
            y = torch.from_numpy(labels)
            with self.precision():
                if appeal is not None:
                    shown, hidden = hide_words(x, appeal, 0.15, rng)
                    loss = self.body.loss(self.model(torch.from_numpy(shown)), y, torch.from_numpy(hidden).long())
                else:
                    loss = functional.binary_cross_entropy_with_logits(self.model(torch.from_numpy(x))[:, 0], y.float())
            self.adam.zero_grad()
            loss.backward()
            self.adam.step()
        if is_food:
            vectors = scale(np.concatenate([self.predict(x) for x, _ in batches]))
            LogisticRegression(max_iter=300).fit(vectors, np.concatenate([y for _, y in batches]))

    def predict(self, x: Any) -> Any:
        self.model.eval()
        with torch.inference_mode(), self.precision():
            return self.model(torch.from_numpy(x)).float().numpy()
