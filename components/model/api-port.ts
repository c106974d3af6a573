export const apiPort = 6443;
