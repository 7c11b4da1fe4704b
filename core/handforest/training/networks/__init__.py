"""What training any network takes. Only this and the methods' own trainers import PyTorch."""
